int f(int x)
{
    /* error: not in a loop or switch */ break;
    switch (x) { case 1: /* error: duplicate case value '1' */ case 1: ; }
    switch (x) { case /* error: not an integer constant */ x: ; }
    goto /* error: undeclared label */ nowhere;
    goto /* error: into a statement expression */ within;
    x = ({ within: 1; });
    for (int i = 0; i < /* error: expected expression */ ; i++) { x++; }
    x = 1 /* error: expected ';' */ x;
    x = /* error: stray */ @;
    /* error: should return a value */ return;
}
