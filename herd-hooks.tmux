#!/bin/sh
# TPM's entry. It uses an installed herd-hooks, or else builds this clone into a private venv in the background.

clone=$(cd "$(dirname "$0")" && pwd)
folder=${XDG_DATA_HOME:-$HOME/.local/share}/herd-hooks/plugin
own=$folder/venv/bin/herd-hooks

say() {
	tmux display-message -d 10000 "herd-hooks: $(printf %s "$1" | tr -d '#%')"
}

# Nobody may be attached yet, so the message is also left where a status line can show it.
fail() {
	tmux set -g @herd-summary "herd-hooks: $1"
	say "$1"
	exit 0
}

load() {
	snippet=$("$1" snippet) && tmux set -g @herd-command "$1" && tmux source-file "$snippet"
}

fingerprint() {
	(cd "$clone" && find pyproject.toml herd_hooks rules tmux -type f ! -name '*.pyc' -exec cksum {} + | sort | cksum)
}

find_python() {
	for python in python3 python3.14 python3.13 python3.12 python3.11; do
		"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' && return
	done
	fail "it needs Python 3.11 or newer on tmux's PATH"
}

# Two servers may start at once. The lock names its holder, so that one left by a crash is taken over.
lock() {
	waited=0
	until ln -s "$$" "$folder/lock"; do
		[ -w "$folder" ] && [ $((waited += 1)) -lt 900 ] || fail "cannot create $folder/lock; check the folder and the disk"
		kill -0 "$(readlink "$folder/lock")" || rm -f "$folder/lock"
		sleep 1
	done
	trap 'rm -f "$folder/lock"' EXIT
}

is_current() {
	[ "$(cat "$folder/built")" = "$(fingerprint)" ]
}

build() {
	mkdir -p "$folder" || fail "cannot create $folder; make its parent writable"
	lock
	is_current && load "$own" && return
	wanted=$(fingerprint)
	log=$folder/build.log
	say "building in the background"
	if ! "$folder/venv/bin/python" -m pip --version; then
		find_python
		"$python" -m venv --clear "$folder/venv" >"$log" 2>&1 || fail "$python cannot make a venv; see $log"
	fi
	"$folder/venv/bin/python" -m pip install "$clone" >"$log" 2>&1 || fail "the build failed; see $log"
	load "$own" || fail "the build does not run; delete $folder and reload tmux.conf"
	echo "$wanted" >"$folder/built"
	say "ready; the command is $own"
}

exec </dev/null >/dev/null 2>&1
[ "$1" = build ] && { build; exit; }

chosen=$(tmux show-options -gqv @herd-command)
[ -n "$chosen" ] && [ "$chosen" != "$own" ] || chosen=$(command -v herd-hooks)
if [ -n "$chosen" ] && [ "$chosen" != "$own" ] && ! [ "$chosen" -ef "$own" ]; then
	load "$chosen" || fail "$chosen does not run; reinstall it"
elif ! { load "$own" && is_current; }; then
	# The last build, if there is one, keeps watch meanwhile.
	sh "$clone/herd-hooks.tmux" build &
fi
