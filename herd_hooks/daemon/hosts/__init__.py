"""Both ends of a link. `feed` and `outcome` serve another host; the rest follows the hosts in the settings."""
