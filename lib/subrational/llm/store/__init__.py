"""The files of stored answers: their format, how they are written, and the table they load as."""
