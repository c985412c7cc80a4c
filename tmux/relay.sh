# Copy one pane's output into a FIFO for the daemon: relay.sh FOLDER PANE
#
# tmux buffers without bound for a pipe that is not read, so nothing here may block.
# With no daemon, `cat` loses its last reader after two seconds and ends at its next write.

fifo=$1/$2.$$
[ -p "$1/bell" ] && mkfifo -m 600 "$fifo" || exit

# Opening a FIFO for both reading and writing never waits for the other end.
exec 3<>"$fifo" >"$fifo" 4<"$fifo" 3>&-
# A daemon that was starting may have removed it just before, and then that made a plain file.
[ -p "$fifo" ] || exec rm -f "$fifo"
(sleep 2 <&4 >/dev/null &)
echo "$2.$$" 1<>"$1/bell"
exec cat 4<&-
