"""A language model as a judge or a contestant, on any server with OpenAI's chat-completions API."""
