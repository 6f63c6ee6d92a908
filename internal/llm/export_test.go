package llm

import "time"

// Hurry shortens the pauses between retries.
func (c *Client) Hurry() { c.backoff = time.Millisecond }
