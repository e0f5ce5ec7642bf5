#include "api/cusolver/records.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct record {
    const void *params; /* NULL if it is free */
    bool is_batched;
} records[MAX_RECORDS];
static int ever_used;

static int number_of(const void *params)
{
    for (int i = 0; i < ever_used; ++i)
        if (records[i].params == params)
            return i;
    return NO_RECORD;
}

int record_claim(const void *params, bool is_batched)
{
    pthread_mutex_lock(&lock);
    int number = number_of(params);
    if (number == NO_RECORD)
        number = number_of(NULL);
    if (number == NO_RECORD && ever_used < MAX_RECORDS)
        number = ever_used++;
    if (number != NO_RECORD)
        records[number] = (struct record){params, is_batched};
    pthread_mutex_unlock(&lock);
    return number;
}

int record_find(const void *params, bool *is_batched)
{
    pthread_mutex_lock(&lock);
    const int number = params ? number_of(params) : NO_RECORD;
    *is_batched = number != NO_RECORD && records[number].is_batched;
    pthread_mutex_unlock(&lock);
    return number;
}

void record_release(const void *params)
{
    pthread_mutex_lock(&lock);
    const int number = number_of(params);
    if (number != NO_RECORD)
        records[number].params = NULL;
    pthread_mutex_unlock(&lock);
}
