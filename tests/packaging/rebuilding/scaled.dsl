import "parts/factor.dsl"

# Its header must not hide the system's <stdio.h>.
kernel stdio { output y = 2 * factor * 1.0 }
