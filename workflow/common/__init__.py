"""Small parts that every layer uses: files, tables and progress."""
