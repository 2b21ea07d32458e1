# Error norms and step-size controllers.

# No error is within any tolerance, even 0.
fn scaled_error(err, y0, y1, atol, rtol) {
  # A step starts from a finite state, so this is `max` without its test for a NaN there.
  let larger = if abs(y0) > abs(y1) then abs(y0) else abs(y1)
  return if err == 0 then 0 else err / (atol + rtol * larger)
}

fn rms_norm(err, y0, y1, atol, rtol) = sqrt(sum(scaled_error(err, y0, y1, atol, rtol)^2) * (1 / len(err)))

fn max_norm(err, y0, y1, atol, rtol) = max(abs(scaled_error(err, y0, y1, atol, rtol)))

# The gains are those of Hairer and Wanner's DOPRI5 (0.17 and 0.04), scaled to the order. The earlier
# error only damps growth, so a rejected step shrinks on its own error.
fn pi_control(err, prev_err, accepted, order) {
  let k = order + 1
  let response = max(err, 1e-30)^(if accepted then -0.85 / k else -1 / k)
  let memory = max(prev_err, 1e-4)^(if accepted then 0.2 / k else 0)
  return clamp(0.9 * (response * memory), 0.2, 10)
}
