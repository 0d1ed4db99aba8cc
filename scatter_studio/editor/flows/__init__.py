"""What the commands do: each flow joins dialogs and jobs into one of the user's tasks."""
