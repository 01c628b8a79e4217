static char model_reply[MODEL_CAPACITY + 1];
static size_t model_size;

#define MODEL_SEND(literal) (model_size = model_call(literal, sizeof literal - 1, model_reply))

/* Returns the last reply as lines: without carriage returns before newlines, and without the last newline. */
static inline const char *model_lines(void)
{
    size_t kept = 0;
    for (size_t i = 0; i < model_size; i++)
        if (model_reply[i] != '\r' || (i + 1 < model_size && model_reply[i + 1] != '\n'))
            model_reply[kept++] = model_reply[i] ? model_reply[i] : '\177';
    model_size = kept - (kept > 1 && model_reply[kept - 1] == '\n');
    model_reply[model_size] = '\0';
    return model_reply;
}

/* Returns whether the last reply starts with these bytes and, for a word, does not go on with it. */
static inline int model_starts(const char *bytes, size_t size, int is_word)
{
    return model_size >= size && memcmp(model_reply, bytes, size) == 0 &&
           (!is_word || model_size == size || strchr(" \r\n", model_reply[size]));
}
