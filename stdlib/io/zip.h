/* Zip archives, through libzip, on seekable streams: files, or memory through fmemopen. Nothing here touches
 * the file system, so an entry's name is only a name: check it before you use it as a path. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "core/arena.h"
#include "core/bytes.h"
#include "core/status.h"

enum { CS_ZIP_MOST_ENTRIES = 65535, CS_ZIP_CAUSE_SIZE = 160 };

typedef struct {
    struct zip *archive;
    uint64_t size; /* of the stream */
    int count;
    char cause[CS_ZIP_CAUSE_SIZE]; /* of the last CS_EFORMAT */
} cs_zip;

typedef struct {
    const char *name; /* UTF-8; valid until the archive is closed */
    uint64_t size;    /* unpacked, as the archive claims; a read never gives more */
    uint64_t packed_size;
} cs_zip_entry;

/* Refuses, before it unpacks anything, an archive whose entries overlap or claim more than `most_bytes` in
 * all. Call cs_zip_close whatever the status. */
cs_status cs_zip_open(cs_zip *zip, FILE *stream, uint64_t most_bytes);
void cs_zip_close(cs_zip *zip);

/* `index` runs from 0 to zip->count − 1. */
cs_zip_entry cs_zip_entry_at(const cs_zip *zip, int index);

/* A stream of the entry's bytes, to fclose; or null. The read that reaches the end checks the length and the
 * checksum. A failure leaves its reason in zip->cause. */
FILE *cs_zip_stream(cs_zip *zip, int index);

/* The whole entry, in the arena, checked. */
cs_status cs_zip_read(cs_zip *zip, int index, cs_arena *arena, cs_bytes *content);

typedef struct {
    const char *name;
    cs_bytes content;
    cs_bytes prefix; /* goes before the content, which saves a copy to join them; may be empty */
} cs_zip_member;

/* Writes an archive to an empty stream. The same members give the same bytes, at any time and in any zone.
 * A failed write is CS_ESYSTEM, with errno set; a repeated or invalid name is CS_EDOMAIN. */
cs_status cs_zip_write(FILE *stream, const cs_zip_member *members, int count, bool compress);
