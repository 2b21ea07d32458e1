const factor = 3
