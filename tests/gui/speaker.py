class Speaker:
    """Stands in for a QAudioSink. It plays what it has been given, up to `allowed` bytes."""

    def __init__(self):
        self.sound, self.allowed = b"", 0

    def start(self):
        return self

    def write(self, data):
        self.sound += data
        return len(data)

    def bufferSize(self):
        return 40_000

    def bytesFree(self):
        return self.bufferSize() - max(len(self.sound) - self.allowed, 0)

    def reset(self):
        pass

    deleteLater = reset
