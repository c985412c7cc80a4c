"""One module per command. `@click.pass_obj` gives each the path of the tmux socket."""
