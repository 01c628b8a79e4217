/* Stores, finds, deletes and walks records in a new LMDB file. */
#include <stdio.h>
#include <stdlib.h>

#include "lmdb.h"

static int must(int status) {
    if (status && status != MDB_NOTFOUND) {
        fprintf(stderr, "%s\n", mdb_strerror(status));
        exit(1);
    }
    return status == 0;
}

int main(int argc, char **argv) {
    MDB_env *store;
    unsigned long sum = 0;
    unsigned state = 1;
    must(mdb_env_create(&store));
    must(mdb_env_set_mapsize(store, 1 << 28));
    must(mdb_env_open(store, argv[argc - 1], MDB_NOSUBDIR | MDB_NOSYNC, 0666));
    for (int round = 0; round < 10; round++) {
        MDB_txn *change;
        MDB_dbi table;
        MDB_cursor *cursor;
        MDB_val key, value;
        must(mdb_txn_begin(store, NULL, 0, &change));
        must(mdb_dbi_open(change, NULL, 0, &table));
        for (int i = 0; i < 80000; i++) {
            char name[64] = "record ";
            state = state * 1664525 + 1013904223;
            for (int digit = 0; digit < 4; digit++)
                name[7 + digit] = (char)('a' + (state >> (16 + 4 * digit) & 15));
            key = (MDB_val){11, name};
            value = (MDB_val){11 + i % 50, name};
            if (i % 4 == 3)
                sum += must(mdb_del(change, table, &key, NULL));
            else if (i % 4 == 2)
                sum += must(mdb_get(change, table, &key, &value));
            else
                must(mdb_put(change, table, &key, &value, 0));
        }
        must(mdb_cursor_open(change, table, &cursor));
        while (must(mdb_cursor_get(cursor, &key, &value, MDB_NEXT)))
            sum += value.mv_size;
        mdb_cursor_close(cursor);
        must(mdb_txn_commit(change));
    }
    mdb_env_close(store);
    printf("%lu\n", sum);
    return 0;
}
