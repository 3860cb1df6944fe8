/* Reads the header comments of a .cl file. */
#include "workload.h"

#define AS_NAME(t) #t,
static const char *const type_names[] = {TYPES(AS_NAME) NULL};
static const char *const role_names[] = {"in", "out", "inout", "scalar", "local", "value", NULL};

struct workload work = {.options = "", .launches = 1};

static char *word(void) { return strtok(NULL, " \t"); }

static char *required_word(void) {
    char *text = word();
    if (!text) fail("error: header line is too short");
    return text;
}

/* A sum of products, such as 1024*1024+1. */
static double number(const char *text) {
    double sum = 0, product = 1;
    for (char *end;; text = end + 1) {
        product *= strtod(text, &end);
        if (end == text || !strchr("*+", *end)) fail("error: bad number '%s' in header", text);
        if (*end != '*') sum += product, product = 1;
        if (!*end) return sum;
    }
}

static int lookup(const char *const *names, const char *name) {
    for (int i = 0; names[i]; i++)
        if (!strcmp(names[i], name)) return i;
    fail("error: unknown word '%s' in header", name);
}

/* The path of a file that a header names, with %20 and the like for bytes. */
static const char *beside_workload(char *name) {
    char *path, *to = name;
    for (const char *from = name; *from; to++) {
        int used = 1;
        if (sscanf(from, "%%%2hhx%n", (unsigned char *)to, &used) != 1) *to = *from;
        from += used;
    }
    *to = 0;
    if (asprintf(&path, "%s/%s", workload_dir, name) < 0) fail("error: out of host memory");
    return path;
}

static void parse_arg(void) {
    if (work.count == COUNT(work.args)) fail("error: too many arguments in header");
    struct arg *a = &work.args[work.count++];
    snprintf(a->layout.name, sizeof a->layout.name, "%s", required_word());
    a->role = lookup(role_names, required_word());
    a->layout.type = lookup(type_names, required_word());
    a->value = number(required_word());
    a->layout.count = a->role == SCALAR ? 1 : a->value;
    a->bytes = a->layout.count * type_sizes[a->layout.type];
    for (char *key; (key = word());) {
        char *text = key;
        strsep(&text, "=");
        if (!text)
            fail("error: expected key=value, not '%s' in header", key);
        else if (!strcmp(key, "step"))
            a->step = number(text);
        else if (!strcmp(key, "tol"))
            a->layout.tolerance = number(text);
        else if (!strcmp(key, "outliers"))
            a->layout.outliers = number(text);
        else if (!strcmp(key, "file"))
            a->file = beside_workload(text);
        else if (!strcmp(key, "image")) {
            size_t width = number(text);
            a->image[0] = width, a->image[1] = a->layout.count / 4 / width, a->image[2] = 1;
        } else if (!strcmp(key, "fill")) {
            for (char *range; (range = strsep(&text, ",")); a->ranges++) {
                if (a->ranges == COUNT(a->low)) fail("error: too many ranges in a fill");
                a->low[a->ranges] = number(strsep(&range, ":"));
                a->high[a->ranges] = range ? number(range) : a->low[a->ranges];
            }
        } else
            fail("error: unknown key '%s' in header", key);
    }
}

static int parse_sizes(size_t *sizes) {
    int n = 0;
    for (char *text; n < 3 && (text = word());) sizes[n++] = number(text);
    return n;
}

void read_workload(const char *path) {
    FILE *file = fopen(path, "r");
    size_t capacity = 0;
    if (!file || getdelim(&work.source, &capacity, 0, file) < 0) fail("error: cannot read %s", path);
    fclose(file);
    char *rest = strdup(work.source);
    for (char *line; (line = strsep(&rest, "\r\n"));) {
        if (strncmp(line, "// @", 4)) continue;
        char *key = strtok(line + 3, " \t");
        if (!strcmp(key, "@kernel"))
            work.name = required_word();
        else if (!strcmp(key, "@options"))
            work.options = strtok(NULL, "") ?: "";
        else if (!strcmp(key, "@global"))
            work.dims = parse_sizes(work.global);
        else if (!strcmp(key, "@local"))
            parse_sizes(work.local);
        else if (!strcmp(key, "@launches"))
            work.launches = number(required_word());
        else if (!strcmp(key, "@arg"))
            parse_arg();
        else
            fail("error: unknown line '%s' in header", key);
    }
    if (!work.name || !work.dims) fail("error: header needs @kernel and @global");
}
