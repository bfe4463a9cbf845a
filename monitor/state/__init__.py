"""What the store holds now, as the refresh and every question read it."""
