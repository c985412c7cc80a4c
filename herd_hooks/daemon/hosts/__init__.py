"""Both ends of a link. `feed` and `fate` serve another host; the rest follows the hosts in the settings."""
