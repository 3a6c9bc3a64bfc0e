/*-------------------------------------------------------------------------
 *
 * oceanbase.h
 *	  The parts of OceanBase's dialect.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_SOURCES_OCEANBASE_OCEANBASE_H
#define FEDERATE_SOURCES_OCEANBASE_OCEANBASE_H

#include "sources/registry.h"

/*
 * The catalog shows a constant default bare, and does not mark an expression.
 * Where this is false, the default is a constant or CURRENT_TIMESTAMP.
 */
#define MAY_BE_EXPRESSION \
	"(LOCATE('(', column_default) OR LOCATE('`', column_default))"

/* copy.c */
extern const CopyRules oceanbase_copy;

#endif /* FEDERATE_SOURCES_OCEANBASE_OCEANBASE_H */
