#include "block_pieces.h"

#include "block_format.h"

/* Most pieces then lie in one page of the database, and the directory takes under a hundredth of the space.
 */
enum { PIECE_BYTES = 2 << 10, MARK = 0x0080 };

typedef struct {
    uint16_t mark, count;
    uint32_t head_bytes;
} Lead;

_Static_assert(sizeof(Lead) == DIRECTORY_LEAD_BYTES && sizeof(PieceEntry) == 16, "as they are stored");

/* The entries' ends are places in the block. */
static Status cut(BlockReader *reader, Str block, Buffer *entries) {
    for (Record first, record; block_reader_next(reader, &first);) {
        while (reader->next - first.bytes.data < PIECE_BYTES && block_reader_next(reader, &record)) {
        }
        Str piece = {first.bytes.data, (size_t)(reader->next - first.bytes.data)};
        PieceEntry entry = {(uint32_t)first.ordinal, (uint32_t)(reader->next - block.data),
                            str_hash(piece, 0)};
        BUFFER_PUSH(entries, PieceEntry, entry);
    }
    return buffer_status(entries);
}

Status pieces_wrap(Str block, Buffer *scratch, Str *stored) {
    SCOPED(block_reader_free) BlockReader reader = {0};
    SCOPED(buffer_free) Buffer entries = {0};
    *stored = block;
    if (block.length <= PIECE_BYTES)
        return STATUS_OK;
    TRY(block_reader_open(&reader, block));
    TRY(cut(&reader, block, &entries));
    size_t count = BUFFER_COUNT(&entries, PieceEntry), block_at = sizeof(Lead) + entries.length;
    if (count < 2 || count > UINT16_MAX)
        return STATUS_OK;
    for (size_t i = 0; i < count; i++)
        BUFFER_ITEMS(&entries, PieceEntry)[i].end += (uint32_t)block_at;
    Lead lead = {MARK, (uint16_t)count, (uint32_t)(block_at + reader.header.length)};
    TRY(buffer_reserve(scratch, block_at + block.length));
    buffer_append(scratch, &lead, sizeof lead);
    buffer_append_str(scratch, buffer_str(&entries));
    buffer_append_str(scratch, block);
    *stored = buffer_str(scratch);
    return STATUS_OK;
}

Directory pieces_directory(Str stored) {
    Lead lead = {0};
    if (stored.length >= sizeof lead)
        memcpy(&lead, stored.data, sizeof lead);
    size_t block_at = sizeof lead + lead.count * sizeof(PieceEntry);
    bool fits = lead.mark == MARK && block_at < lead.head_bytes && lead.head_bytes <= stored.length;
    return fits ? (Directory){lead.count, block_at, lead.head_bytes}
                : (Directory){.head_bytes = stored.length};
}

uint64_t pieces_head_checksum(Str stored) {
    return str_hash((Str){stored.data, pieces_directory(stored).head_bytes}, 0);
}

static PieceEntry entry_at(Str stored, size_t index) {
    PieceEntry entry;
    memcpy(&entry, stored.data + sizeof(Lead) + index * sizeof entry, sizeof entry);
    return entry;
}

size_t pieces_find(Str stored, size_t ordinal) {
    size_t index = 0, count = pieces_directory(stored).count;
    while (index + 1 < count && entry_at(stored, index + 1).ordinal <= ordinal)
        index++;
    return index;
}

Str piece_bytes(Str stored, size_t index) {
    size_t start = index ? entry_at(stored, index - 1).end : pieces_directory(stored).head_bytes;
    size_t end = entry_at(stored, index).end;
    bool is_last = index + 1 == pieces_directory(stored).count;
    bool fits = is_last ? end == stored.length : end < stored.length;
    return fits ? (Str){stored.data + start, end - start} : (Str){0};
}

bool piece_is_sound(Str stored, size_t index) {
    Str piece = piece_bytes(stored, index);
    return piece.data && str_hash(piece, 0) == entry_at(stored, index).checksum;
}
