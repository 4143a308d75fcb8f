#!/usr/bin/env bash
# Adds Playscape to the desktop's menu, as it lies in this folder.
set -euo pipefail
folder=$(cd "$(dirname "$0")" && pwd)
menu=${XDG_DATA_HOME:-$HOME/.local/share}/applications
# The desktop reads these characters in a command as its own.
quoted=$(sed 's/["`$]/\\\\&/g; s/%/%%/g' <<<"$folder")
entry=$(<"$folder/playscape.desktop")
entry=${entry/QUOTED/"$quoted"}
mkdir -p "$menu"
printf '%s\n' "${entry/Icon=FOLDER/Icon="$folder"}" >"$menu/playscape.desktop"
echo "Added $menu/playscape.desktop"
