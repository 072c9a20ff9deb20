"""What check and fix share to do one page elsewhere: the job, its files, and sending it out."""
