#define FOR_PIECE(i, count, length) \
    for (int i = PIECE * length, end_ = i + min(length, count - i); i < end_; i++)
