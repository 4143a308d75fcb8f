"""One class for each menu of the menu bar. Each declares its actions and when they are enabled."""
