"""The formats of sport and of sorting: round robin, Swiss and repeated quicksort."""
