"""Icons and the sample's catalogue. Installed as the package `playscape_assets`."""
