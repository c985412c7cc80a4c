"""The far end of a link: what another host's daemon starts here, through ssh."""
