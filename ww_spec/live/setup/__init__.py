"""What `ww init` writes into a repository, and how it merges with what is there."""
