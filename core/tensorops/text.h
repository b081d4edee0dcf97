/* Strings and vocabularies. Include <tensorops.h>, not this file. */
