"""Where two records, tables, texts or finished files differ."""
