# shellcheck shell=bash
# Gives the script that includes this a screen of its own for as long as it runs.
mkdir -p build
exec {screen}< <(exec Xvfb -displayfd 1 -screen 0 1366x768x24 -nolisten tcp 2>/dev/null)
screen_id=$!
trap 'kill $screen_id' EXIT
read -r -u "$screen" number
export DISPLAY=:$number
