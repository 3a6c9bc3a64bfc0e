/*-------------------------------------------------------------------------
 *
 * distribution.h
 *	  What a source knows of a column's values, as a row of pg_statistic.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_METADATA_DISTRIBUTION_H
#define FEDERATE_METADATA_DISTRIBUTION_H

#include "access/htup.h"
#include "metadata/metadata.h"

extern bool type_is_measurable(Oid type);
extern double measure_value(Datum value, Oid type);
extern HeapTuple distinct_count_row(double distinct);
extern HeapTuple distribution_row(const TableMetadata *table, AttrNumber attnum,
								  const Distribution *distribution);
extern HeapTuple range_row(const TableMetadata *table, AttrNumber attnum,
						   Datum low, Datum high);
extern void reveal_values(HeapTuple row);
extern bool table_is_analyzed(Oid relid);
extern bool statistics_are_stored(HeapTuple row);
extern void store_statistics(HeapTuple row);

#endif /* FEDERATE_METADATA_DISTRIBUTION_H */
