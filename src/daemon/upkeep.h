#pragma once

/* The thread that applies `retain`, drops old records, redacts results and frees space. */
void *upkeep_main(void *service);
