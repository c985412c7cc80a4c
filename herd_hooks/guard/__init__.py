"""The allow / ask / deny policy for commands, edits and questions. It prevents accidents and is no sandbox."""
