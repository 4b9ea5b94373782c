"""What happens when someone types, clicks or submits. Each listener checks their right afresh."""
