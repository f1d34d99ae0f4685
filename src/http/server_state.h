/* The insides of a Server, which the files of this folder share. */
#pragma once

#include "connections.h"
#include "counters.h"
#include "listener.h"
#include "preconditions.h"
#include "reply_cache.h"
#include "waiting_room.h"

struct Server {
    const Settings *settings;
    Service *service;
    Listener listener;
    struct MHD_Daemon *daemon;
    Connections connections;
    Lane lanes[LANE_KINDS];
    WaitingRoom waiting_room;
    Counters counters;
    ReplyCache cache;
    pthread_rwlock_t write_locks[WRITE_LOCKS];
    _Atomic uint64_t next_id;
    atomic_size_t active, suspended; /* exchanges */
    atomic_bool draining;            /* new requests are refused */
    atomic_bool stopping;            /* and so are those that have not reached their handler */
};
