# Runs inside the sandbox. The copy comes in and goes out as a tar stream, and the command's output leaves by stderr.
# Arguments: the command, seconds, KiB of memory, bytes of output.
tar -xf - || exit 125
(
  # Node reserves far more address space than it uses, so the tight limit is on data.
  ulimit -d "$3" -v "$(($3 * 16))" -u 256 -c 0
  timeout --kill-after=1 "$2" bash -c "$1"
) </dev/null >/tmp/.output 2>&1
status=$?
head -c "$4" /tmp/.output >&2
tar -cf - --hard-dereference . 2>/dev/null
exit "$status"
