; Beads lie on rings that cross. Turning a ring moves each of its beads one place on, or one place back.
(define (domain rings)
  (:requirements :typing :conditional-effects)
  (:types ring place bead)
  (:predicates (follows ?ring - ring ?first ?second - place) (holds ?place - place ?bead - bead))

  (:action forward
    :parameters (?ring - ring)
    :effect (forall (?from ?to - place ?bead - bead)
              (when (and (follows ?ring ?from ?to) (holds ?from ?bead))
                (and (not (holds ?from ?bead)) (holds ?to ?bead)))))

  (:action back
    :parameters (?ring - ring)
    :effect (forall (?from ?to - place ?bead - bead)
              (when (and (follows ?ring ?to ?from) (holds ?from ?bead))
                (and (not (holds ?from ?bead)) (holds ?to ?bead))))))
