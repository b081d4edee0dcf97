/* Reading and writing files. Include <tensorops.h>, not this file. */
