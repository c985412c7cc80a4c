"""What a person runs beside the daemon: start and stop, install, doctor, scan, demo, record and replay."""
