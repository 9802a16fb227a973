#ifndef BUSES_H
#define BUSES_H

/* Makes the buses safe to use, and turns both caches on. Call it before the pool is touched. */
void buses_init(void);

#endif
