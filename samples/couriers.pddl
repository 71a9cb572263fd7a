; Couriers ride between depots, each with room for one parcel. A ride costs its minutes, and so does handling.
(define (domain couriers)
  (:requirements :typing :action-costs)
  (:types courier parcel - thing
          depot)
  (:predicates (at ?thing - thing ?depot - depot)
               (carries ?courier - courier ?parcel - parcel)
               (free ?courier - courier)
               (road ?from ?to - depot))
  (:functions (minutes ?from ?to - depot) (total-cost) - number)

  (:action ride
    :parameters (?courier - courier ?from ?to - depot)
    :precondition (and (at ?courier ?from) (road ?from ?to))
    :effect (and (not (at ?courier ?from)) (at ?courier ?to) (increase (total-cost) (minutes ?from ?to))))

  (:action collect
    :parameters (?courier - courier ?parcel - parcel ?depot - depot)
    :precondition (and (at ?courier ?depot) (at ?parcel ?depot) (free ?courier))
    :effect (and (not (at ?parcel ?depot)) (not (free ?courier)) (carries ?courier ?parcel) (increase (total-cost) 1)))

  (:action deliver
    :parameters (?courier - courier ?parcel - parcel ?depot - depot)
    :precondition (and (at ?courier ?depot) (carries ?courier ?parcel))
    :effect (and (not (carries ?courier ?parcel)) (free ?courier) (at ?parcel ?depot) (increase (total-cost) 1))))
