"""Results become text, JSON, JUnit, CSV, Markdown and HTML."""
