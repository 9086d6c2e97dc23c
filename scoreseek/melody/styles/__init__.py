"""Genre and style: telling the values of a field apart by the patterns of the music."""
