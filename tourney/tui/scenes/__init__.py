"""The Stage panel's pictures, one for each shape of algorithm. They read events and frames, and return lines."""
