/* A block: documents that arrived in a row, in one self-describing run of bytes. Numbers are little-endian,
 * `n` is an unsigned LEB128, and a string is its length as `n` and then its bytes.
 *
 *     block   n: field names, the names as strings, records
 *     record  n: bytes that follow, n: sequence less the block's first, u8: flags, string: id,
 *             [i64: arrival], [i64: timestamp], [string: text], n: fields, fields,
 *             [n: terms, each a string and an f32], [n: dimensions, that many f32]
 *     field   n: 8 * the name's index + a tag, then by tag: 0 f64, 1 f64 and string, 2 string (text),
 *             3 string (JSON), 4 nothing (false), 5 nothing (true)
 *
 * The flags 16, 1, 2, 4 and 8 say which of the parts in brackets are there. A record without an arrival has
 * the block's. What is stored is checksummed (see block_pieces.h), so the reader trusts it. */
#pragma once

#include "kindred/base/interner.h"
#include "kindred/document/document.h"

/* Starts as {0}. */
typedef struct {
    Buffer records;
    Buffer names;
    size_t name_count;
    Buffer slots;       /* for each of the caller's field numbers, its index in `names` plus 1, or 0 */
    size_t count;       /* the next record's ordinal */
    int64_t arrived_at; /* the next record's, or 0 for the block's */
} BlockWriter;

/* numbers[f] is a small number that always goes with the name of the document's field f. */
Status block_writer_add(BlockWriter *writer, const Document *document, const uint32_t *numbers);

/* Appends the block to `output` and starts another. */
void block_writer_finish(BlockWriter *writer, Buffer *output);
void block_writer_free(BlockWriter *writer);

typedef struct {
    Str bytes; /* the whole record */
    size_t ordinal;
    Str id;
    uint8_t flags;
    const char *rest;
} Record;

/* Starts as {0}, and may be opened on one block after another. */
typedef struct {
    Str header; /* the bytes before the records */
    const char *next, *end;
    Buffer names; /* Str */
    Buffer fields, counts, vector;
} BlockReader;

Status block_reader_open(BlockReader *reader, Str block);
bool block_reader_next(BlockReader *reader, Record *record);

int64_t record_arrival(const Record *record, int64_t of_block);

/* The document points into the block and the reader. With `whole` false it ends after the text. */
Status block_reader_decode(BlockReader *reader, const Record *record, bool whole, Document *document);

/* The same, but the fields go as numbers to columns[the name's index][row], where that is not NULL. */
Status block_reader_scatter(BlockReader *reader, const Record *record, double *const *columns, size_t row,
                            Document *document);
void block_reader_free(BlockReader *reader);
