// The compiler accepts the declarations of entersyscall and exitsyscall only in
// a package with assembly, and most processors have no other.
