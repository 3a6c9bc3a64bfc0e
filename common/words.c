/*-------------------------------------------------------------------------
 *
 * words.c
 *	  Names and lists as people type them.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "common/words.h"
#include "compat.h"
#include "lib/stringinfo.h"
#include "parser/scansup.h"
#include "utils/formatting.h"
#include "utils/varlena.h"

/* Returns a copy of some text, without the white space around it. */
char *
trim_copy(const char *text, size_t length)
{
	while (length > 0 && scanner_isspace(text[length - 1]))
		length--;
	for (; length > 0 && scanner_isspace(*text); length--)
		text++;
	return pnstrdup(text, length);
}

/* Returns the items between commas, without the white space around them. */
List *
split_list(const char *text)
{
	List *items = NIL;

	while (text != NULL)
	{
		size_t length = strcspn(text, ",");

		items = lappend(items, trim_copy(text, length));
		text = text[length] == ',' ? text + length + 1 : NULL;
	}
	return items;
}

/* Returns a list of C strings as one, with a separator between them. */
char *
join_list(List *items, const char *separator)
{
	StringInfoData text;

	initStringInfo(&text);
	for (int i = 0; i < list_length(items); i++)
		appendStringInfo(&text, "%s%s", i > 0 ? separator : "",
						 (char *) list_nth(items, i));
	return text.data;
}

/*
 * Returns the candidate, a C string, that is at most a typo away from the
 * name, or NULL.
 */
const char *
nearest_name(const char *name, List *candidates)
{
	int length = (int) strlen(name);
	const char *lower = asc_tolower(name, length);
	const char *nearest = NULL;
	int least = Min(length / 2, 4) + 1;

	if (length >= NAMEDATALEN)
		return NULL;
	foreach_ptr(char, candidate, candidates)
	{
		int size = (int) strlen(candidate);
		int distance = varstr_levenshtein(
			lower, length, asc_tolower(candidate, size), size, 1, 1, 1, true);

		if (distance < least)
		{
			least = distance;
			nearest = candidate;
		}
	}
	return nearest;
}
