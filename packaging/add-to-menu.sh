#!/usr/bin/env bash
# Adds Playscape to the desktop's menu, as it lies in this folder.
set -euo pipefail
folder=$(cd "$(dirname "$0")" && pwd)
menu=${XDG_DATA_HOME:-$HOME/.local/share}/applications
entry=$(<"$folder/playscape.desktop")
mkdir -p "$menu"
printf '%s\n' "${entry//FOLDER/"$folder"}" >"$menu/playscape.desktop"
echo "Added $menu/playscape.desktop"
