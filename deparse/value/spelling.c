/*-------------------------------------------------------------------------
 *
 * spelling.c
 *	  The strings to look up for those whose lower or upper case is given.
 *
 * A collation that ignores case finds "Ann" when asked for "ann", so its index
 * can serve lower(name) = 'ann'.  We rely on that for ASCII values only, since
 * the sources' collations know the cases of an older Unicode than ours.
 *
 * Even so, four other characters turn into ASCII letters.  The collations that
 * we use equate the dotted capital I and the long s with theirs.  They disagree
 * on the Kelvin sign and on the dotless i, which are therefore spelled out.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "common/string.h"
#include "deparse/value/value_test.h"

#define KELVIN_SIGN "\xE2\x84\xAA"
#define DOTLESS_I	"\xC4\xB1"

/* Each such letter doubles the spellings, and a scan beats too long a list. */
#define MAX_AMBIGUOUS_LETTERS 8

/*
 * Returns strings in UTF-8, one of which the collation equates with any text
 * that OP_LOWER or OP_UPPER turns into "result".  Returns NIL if there is no
 * such list of a useful length.
 */
List *
spellings_before(Operation case_change, const char *result)
{
	char letter = case_change == OP_LOWER ? 'k' : 'I';
	const char *other = case_change == OP_LOWER ? KELVIN_SIGN : DOTLESS_I;
	List *spellings = NIL;
	int count = 0;

	Assert(case_change == OP_LOWER || case_change == OP_UPPER);
	for (const char *c = result; *c != '\0'; c++)
		count += *c == letter;
	if (!pg_is_ascii(result) || count > MAX_AMBIGUOUS_LETTERS)
		return NIL;

	/* Each bit of a choice says how one of those letters is spelled. */
	for (int choice = 0; choice < 1 << count; choice++)
	{
		StringInfoData spelling;
		int bit = 0;

		initStringInfo(&spelling);
		for (const char *c = result; *c != '\0'; c++)
		{
			if (*c == letter && (choice & (1 << bit++)))
				appendStringInfoString(&spelling, other);
			else
				appendStringInfoChar(&spelling, *c);
		}
		spellings = lappend(spellings, finish_text(&spelling));
	}
	return spellings;
}
