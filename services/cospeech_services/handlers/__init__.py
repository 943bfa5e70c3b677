"""Each stage between its storage: read the inputs, call what ``cospeech dub`` calls, store."""
