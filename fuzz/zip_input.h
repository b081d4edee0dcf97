/* Checksums would keep a fuzzer out of a zip file's members, so an input may list them instead. */
#ifndef TOPS_FUZZ_ZIP_INPUT_H
#define TOPS_FUZZ_ZIP_INPUT_H

/* If the file is a run of "==name\n" and that member's bytes, rewrites it as a zip file. */
void zip_listed_members(int descriptor);

#endif
