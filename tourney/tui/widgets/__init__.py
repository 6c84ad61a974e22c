"""Parts that panels and screens are built from. They draw what they are given, and import neither."""
