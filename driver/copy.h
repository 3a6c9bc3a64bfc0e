/*-------------------------------------------------------------------------
 *
 * copy.h
 *	  Deep copies of what the connection layer only lends to a driver.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_DRIVER_COPY_H
#define FEDERATE_DRIVER_COPY_H

#include "driver/buffer.h"
#include "driver/driver.h"

/* These return NULL when out of memory. */
extern LinkConfig *copy_link_config(Arena *arena, const LinkConfig *config);
extern WireColumn *copy_columns(Arena *arena, const WireColumn *columns,
								int count);

/* In the copy, a NUL follows each input value. */
extern Statement *copy_statements(Arena *arena, const Statement *statements,
								  int count);

#endif /* FEDERATE_DRIVER_COPY_H */
