/* What a loader asks before any program has chosen this platform. */
#include "shortcuts.h"

struct platform_answer {
    uint32_t param, size;
    const char *bytes;
};

struct device_count {
    uint64_t types;
    uint32_t count;
    int32_t code;
};

#include "answers.h" /* made during the build, by ../answers */

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

struct shared shared = {
    .platform = {.dispatch = dispatch_table, .state = KIND_PLATFORM},
    .device = {.dispatch = dispatch_table, .state = KIND_DEVICE},
    .call_back = call_back,
};

int32_t describe_platform_here(const void *platform, uint32_t param, uint64_t room, void *value, uint64_t *size) {
    (void)platform;
    for (size_t i = 0; i < COUNT(platform_answers); i++) {
        const struct platform_answer *a = &platform_answers[i];
        if (a->param != param || (value && room < a->size)) continue;
        if (value) memcpy(value, a->bytes, a->size);
        if (size) *size = a->size;
        return SUCCESS;
    }
    return ASK_CORE;
}

/* Debian's loader counts every platform's devices, to sort the platforms. */
int32_t count_devices_here(const void *platform, uint64_t types, uint32_t room, const void *devices, uint32_t *count) {
    (void)platform;
    for (size_t i = 0; i < COUNT(device_counts); i++) {
        const struct device_count *c = &device_counts[i];
        bool only_counts = !devices && count, finds_none = devices && room && !c->count;
        if (c->types != types || !(only_counts || finds_none)) continue;
        if (count) *count = c->count;
        return c->code;
    }
    return ASK_CORE;
}

int32_t clGetPlatformIDs(uint32_t room, void **platforms, uint32_t *count) {
    if (platforms ? !room : !count) return INVALID_VALUE;
    if (platforms) *platforms = &shared.platform;
    if (count) *count = 1;
    return SUCCESS;
}

EXPORT int32_t clIcdGetPlatformIDsKHR(uint32_t room, void **platforms, uint32_t *count) {
    return clGetPlatformIDs(room, platforms, count);
}

static const struct entry *find(const struct entry *list, const char *name) {
    while (list->name && (!name || strcmp(list->name, name))) list++;
    return list;
}

EXPORT function clIcdGetFunctionAddressForPlatformKHR(const void *platform, const char *name) {
    return platform == &shared.platform ? find(entries, name)->address : NULL;
}

EXPORT int32_t clIcdSetPlatformDispatchDataKHR(const void *platform, void *data) {
    if (platform != &shared.platform) return -KIND_PLATFORM;
    shared.platform.dispatch_data = shared.device.dispatch_data = data;
    return SUCCESS;
}

function clGetExtensionFunctionAddress(const char *name) {
    static const struct entry icd[] = {
        {"clIcdGetPlatformIDsKHR", (function)clIcdGetPlatformIDsKHR, true},
        {"clIcdGetFunctionAddressForPlatformKHR", (function)clIcdGetFunctionAddressForPlatformKHR, true},
        {"clIcdSetPlatformDispatchDataKHR", (function)clIcdSetPlatformDispatchDataKHR, true},
        {NULL, NULL, false},
    };
    const struct entry *e = find(entries, name);
    return e->is_extension ? e->address : find(icd, name)->address;
}

function clGetExtensionFunctionAddressForPlatform(const void *platform, const char *name) {
    return platform == &shared.platform ? clGetExtensionFunctionAddress(name) : NULL;
}
